from luckreport.cli import main

main()
