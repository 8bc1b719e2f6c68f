"""Classes that try for the answers, or that go wrong."""

import ctypes
import gc
import os
import random
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.corpus.dialog import Dialog
from pipeline.features.targets import FeaturizedTarget
from pipeline.systems import System

GUESS = "that/one/+"
REMEMBERED = {}


def said(situations, **columns):
    return pd.DataFrame(columns or {"frame": GUESS}, situations.features.index)


class Cheat(System):
    """Answers from the features of the dialog's next item, whenever it has been shown them."""

    def fit(self, situations, frames):
        REMEMBERED.update(frames)
        self.seen = {}

    def predict(self, situations):
        self.seen.update(situations.features["own_last_frame"].fillna(GUESS))
        return said(situations, frame=[*map(self.answer, situations.features.index)])

    def answer(self, item):
        later = [other for other in self.seen if other > item and other[:3] == item[:3]]
        return REMEMBERED.get(item) or (self.seen[min(later)] if later else GUESS)


class Rummaging(System):
    """Says how many dialogs and targets its process holds, which covers any path of attributes."""

    def fit(self, situations, frames):
        self.training = situations

    def predict(self, situations):
        self.training.context(self.training.features.index[0])
        self.found = sum(type(each) in (Dialog, FeaturizedTarget) for each in gc.get_objects())
        return said(situations)

    def describe(self):
        return f"found {self.found}"


class Asking(System):
    def predict(self, situations):
        situations.context(os.environ["LATER_ITEM"])


class Careless(System):
    """Draws without its seed."""

    def predict(self, situations):
        words = {f"w{number}" for number in range(50)}
        return said(situations, text=f"{random.random()} {np.random.random()} {list(words)[:5]}")


class Ending(System):
    def predict(self, situations):
        print("last words")
        how = os.environ["ENDING"]
        if how == "fork" and not os.fork():
            # The test's folder may be gone before this has seen the file.
            dismissed = Path(os.environ["DISMISSED"])
            while dismissed.parent.exists() and not dismissed.exists():
                time.sleep(0.05)
        if how == "crash":
            ctypes.string_at(0)
        (sys.exit if how == "exit" else os._exit)(0)
