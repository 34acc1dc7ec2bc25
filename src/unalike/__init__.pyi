from . import spark as spark
from . import study as study
from .analysis.external_answers import analyze_ratings as analyze_ratings
from .analysis.external_choices import analyze_choices as analyze_choices
from .analysis.external_judgments import analyze_judgments as analyze_judgments
from .analysis.learning import learn as learn
from .catalog import Catalog as Catalog
from .diversity.custom import Distances as Distances
from .diversity.custom import Vectors as Vectors
from .diversity.perception import PerceptionModel as PerceptionModel
from .diversity.registry import supported_metrics as supported_metrics
from .errors import UnalikeError as UnalikeError
from .evaluation.measure import measure as measure
from .evaluation.measure import summarize as summarize
from .evaluation.prestudy import prestudy as prestudy
from .evaluation.sweep import sweep as sweep
from .preparation.prepare import prepare as prepare
from .preparation.sample import sample_catalog as sample_catalog
from .relevance.ease import EASE as EASE
from .relevance.pool import Pool as Pool
from .reranking.api.arrays import rerank as rerank
from .reranking.api.batch import diversify as diversify
from .reranking.api.place import place as place
from .reranking.api.recommend import recommend as recommend
from .reranking.api.request import Diversifier as Diversifier
from .reranking.rules.breaches import Breach as Breach

__version__: str
