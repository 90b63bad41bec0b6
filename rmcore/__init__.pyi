from .data.ratings import Ratings as Ratings
from .data.splits import Split as Split
from .data.splits import split as split
from .errors import InputError as InputError
from .errors import Note as Note
from .measures.quality import Quality as Quality
from .measures.quality import quality as quality
from .run import Run as Run
