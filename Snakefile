# Scenario files in config/scenarios become tables, figures and reports in results.


include: "workflow/Snakefile"


# An included file's rules are never the default, so the default lives here.
rule all:
    default_target: True
    input:
        rules.index.output,
        comparison_records,
    output:
        touch(".luckreport/all.done"),
    log:
        "logs/all.log",
    localrule: True
    run:
        finish("report", log)
