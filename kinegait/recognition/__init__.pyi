from .estimators import GaitMatcher as GaitMatcher
from .estimators import GaitSignature as GaitSignature
from .gallery import Gallery as Gallery
from .learning import learn_population as learn_population
from .measuring import signature_table as signature_table
from .selection import ASFFS as ASFFS
from .signature import Layout as Layout
