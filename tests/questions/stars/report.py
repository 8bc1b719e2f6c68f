from pipeline.report.table import Number, ReportTable, Style


def tables(name, key):
    rows = [(source, Number(mean, Style.TENTHS)) for source, mean in key.stars.items()]
    yield ReportTable.of(f"stars-{name}", "Mean stars for clarity.", ("Source", "Stars"), rows)


def plots(*_):
    return iter(())


def blindness_table(blindness):
    return ReportTable.of("blindness", "The longest phrase.", ("Letters",), [[blindness.longest]])
