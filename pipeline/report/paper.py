"""What Stoia, Shockley, Byron and Fosler-Lussier (INLG 2006) found, on their own corpus.

Its accuracies stand with their systems, in the lineup.
"""

COLUMN = "The paper (another corpus)"

TEST_DIALOGS = 5
TARGETS = 295
ANAPHORIC_TARGETS = 145

SYSTEM_EQUAL_OR_PREFERRED = 0.626
RANDOM_OVER_SYSTEM = 0.225
RANDOM_OVER_HUMAN = 0.130
RAW_AGREEMENT = 0.69
EXPECTED_AGREEMENT = 0.37
KAPPA = 0.51
