"""Which column plays which role, for training and scoring alike.

An option decides first, then the header that a model was fitted with, then a usual name, and only
then position or content. Where those leave two readings, the error names the option to pass.
"""

from pairlab.io.roles.choices import named, names_in, shared_out
from pairlab.io.roles.columns import is_row_numbers
from pairlab.io.roles.labelled import labelled_roles
from pairlab.io.roles.lists import list_roles
from pairlab.io.roles.pairs import fitted_ends, pair_roles, usual_ends
from pairlab.io.roles.vectors import vector_roles

__all__ = [
    "fitted_ends",
    "is_row_numbers",
    "labelled_roles",
    "list_roles",
    "named",
    "names_in",
    "pair_roles",
    "shared_out",
    "usual_ends",
    "vector_roles",
]
