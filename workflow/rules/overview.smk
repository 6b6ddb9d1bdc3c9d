rule comparison:
    input:
        member_records,
        stamp=".luckreport/comparisons/{name}/report.stamp",
    output:
        documents("comparisons/{name}/report", "Comparisons", comparison="{name}"),
        record=".luckreport/comparisons/{name}/report.json",
    log:
        "logs/comparison/{name}.log",
    run:
        build("comparison", wildcards.name, log)


rule index:
    input:
        report_records,
        stamp=".luckreport/report.stamp",
    output:
        documents("index", "Index"),
        record=".luckreport/report.json",
    log:
        "logs/index.log",
    run:
        build("index", "index", log)
