usage:
  mandatory-flags:
    desc: Install the luckreport package first. The rules run in Snakemake's own Python environment.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
