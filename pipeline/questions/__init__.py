"""What judges can be asked. Each question is a folder here, and no other code names it.

A folder has these files. Each module meets the protocol beside it, which says what it must define.

    form.py          design.question.Form     what a trial shows, and what an answer is
    trials.py        design.trials.Dealer     who gets which sources on which item
    page.html        bundle.page              its part of the page, with keys.html,
                                              page.css and page.js
    judging.xml      bundle.other_tools       the spec of its Anvil files
    audit.py         audit.study.Auditor      how its answer could be told without the dialog
    results.py       score.results.KeyResults its figures, in a subclass named Results
    figures.py       score.judgments.Scorer   how answers become those
    report.py        report.judges.Reporter   its tables and plots, with the text in
                                              report.html and datasheet.txt
    simulation.py    score.planning.Planner   its simulated judge

With `languages/<code>/texts.toml` and `instructions.txt`, it words the page in its own way.
"""
