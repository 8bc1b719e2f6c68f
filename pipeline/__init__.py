"""The situref library. It never imports Luigi; docs/interface.md lists what is public."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.notebook import load_corpus, load_results

__all__ = ["load_corpus", "load_results"]


def __getattr__(name: str) -> object:
    """These need pandas, which a run with nothing to do must not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pipeline import notebook

    return getattr(notebook, name)
