from dataclasses import dataclass

from pipeline.score.results import KeyResults


@dataclass(frozen=True, kw_only=True)
class Results(KeyResults):
    stars: dict[str, float]

    def headline(self):
        return {"stars": self.stars}

    def lines(self):
        return (f"  {source}: {mean:g} stars" for source, mean in self.stars.items())

    def with_everyone(self):
        return "the stars are not known"
