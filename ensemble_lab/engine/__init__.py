"""The one tree grower behind every model. It knows arrays, and nothing of DataFrames.

Start with `workspace`, which names the arrays that all steps share, and `grower`, the door from
Python. Then read in the order in which the work happens:

1. `binning`     numbers become small whole-number codes;
2. `histograms`  a node's rows are added up, bin by bin;
3. `splits`      running sums over a histogram find the best cut;
4. `growth`      a loop, in place of recursion, splits one open leaf after another;
5. `tree`        the result, and `walk`, which sends new rows down it.

Each other file does one small job, and says which in its first line. Three habits are there
for speed alone:

- `@kernel`, `@inlined` and `@pasted` have Numba compile a function, and change nothing else.
- `@shared_out` marks a function that does one share of the rows. Its caller passes the `team`
  of threads in place of `share`, and gets all the shares done.
- `np.uint64(i)` promises that an index is not negative. Read it as `i`.
"""

from .binning import Bins, make_bins
from .grower import Grower
from .tree import Tree, TreeSum
from .workspace import Rules

__all__ = ["Bins", "Grower", "Rules", "Tree", "TreeSum", "make_bins"]
