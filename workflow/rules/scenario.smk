# A stamp changes when anything that its stage depends on does. A record holds the stage's status.


rule scenario_tables:
    input:
        data_from_parent,
        stamp=".luckreport/scenarios/{name}/tables.stamp",
    output:
        record=".luckreport/scenarios/{name}/tables.json",
    log:
        "logs/tables/{name}.log",
    threads: spare_cores
    resources:
        mem_mb=memory,
        runtime=minutes,
    run:
        build("tables", wildcards.name, log, threads)


rule scenario_figures:
    input:
        rules.scenario_tables.output.record,
        stamp=".luckreport/scenarios/{name}/figures.stamp",
    output:
        record=".luckreport/scenarios/{name}/figures.json",
    log:
        "logs/figures/{name}.log",
    resources:
        mem_mb=memory,
        runtime=a_minute,
    run:
        build("figures", wildcards.name, log)


rule scenario_report:
    input:
        rules.scenario_figures.output.record,
        stamp=".luckreport/scenarios/{name}/report.stamp",
    output:
        documents("scenarios/{name}/report", "Scenarios", scenario="{name}"),
        record=".luckreport/scenarios/{name}/report.json",
    log:
        "logs/report/{name}.log",
    wildcard_constraints:
        name="[^/%]+",
    resources:
        mem_mb=memory,
        runtime=a_minute,
    run:
        build("report", wildcards.name, log)


# Where the wildcard has escapes, it does not spell the results folder, so the documents cannot be declared.
rule scenario_report_escaped:
    input:
        rules.scenario_figures.output.record,
        stamp=".luckreport/scenarios/{name}/report.stamp",
    output:
        record=".luckreport/scenarios/{name}/report.json",
    log:
        "logs/report/{name}.log",
    wildcard_constraints:
        name="[^/]*%[^/]*",
    resources:
        mem_mb=memory,
        runtime=a_minute,
    run:
        build("report", wildcards.name, log)
