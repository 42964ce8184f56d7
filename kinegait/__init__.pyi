from .analysis import Analysis as Analysis
from .analysis import Walk as Walk
from .errors import InputError as InputError
from .errors import KinegaitError as KinegaitError
from .errors import NoWalkError as NoWalkError
from .errors import OutputError as OutputError
