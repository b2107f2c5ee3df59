# What this package offers. Each name is imported only when it is first used.

from .alphabet import Alphabet as Alphabet
from .errors import InputError as InputError
from .errors import NoLegalFill as NoLegalFill
from .errors import OutOfTime as OutOfTime
from .errors import RowsolverError as RowsolverError
from .explain import Choice as Choice
from .explain import Explanation as Explanation
from .explain import Mistake as Mistake
from .explain import Rival as Rival
from .files.catalog import load_words as load_words
from .files.wordlist import WordList as WordList
from .fill import Fill as Fill
from .fill import PlacedWord as PlacedWord
from .options import SolveOptions as SolveOptions
from .proof.verifying import Verification as Verification
from .proof.verifying import verify as verify
from .referee import Referee as Referee
from .referee import Ruling as Ruling
from .rules import Rules as Rules
from .rules import SideRules as SideRules
from .scoring import course_score as course_score
from .solver import Solver as Solver
from .sweeps import sweep as sweep

__version__: str
