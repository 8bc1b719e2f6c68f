from pipeline.design.trials import Deal


def deal(brief):
    sources = (*brief.systems, "human")
    return Deal(
        [
            [(item, (sources[(item + judge) % len(sources)],)) for item in range(len(brief.items))]
            for judge in range(brief.judges)
        ]
    )


def facts_of(item, *_):
    return {"target": item.referent}
