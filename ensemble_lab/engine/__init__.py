"""The one tree grower behind every model. It knows arrays, and nothing of DataFrames.

Read it in the order in which the work happens:

1. `binning`     numbers become small whole-number codes;
2. `histograms`  a node's rows are added up, bin by bin;
3. `splits`      running sums over a histogram find the best cut;
4. `growth`      the loop that takes an open leaf, splits it and opens its children;
5. `tree`        the result, and `walk`, which sends new rows down it.

`grower` is the door from Python, and `workspace` names the arrays that these steps share. Each
other file does one small job for a step, and says which in its first line.
"""

from .binning import Bins, make_bins
from .grower import Grower
from .tree import Tree, TreeSum
from .workspace import Rules

__all__ = ["Bins", "Grower", "Rules", "Tree", "TreeSum", "make_bins"]
