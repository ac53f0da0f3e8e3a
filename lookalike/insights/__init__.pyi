from . import effect as effect
from .audience import Audience as Audience
from .effect import Effect as Effect
from .factors import Factor as Factor
from .overlap import Overlap as Overlap, overlap as overlap
from .overview import Overview as Overview, ProfileColumn as ProfileColumn, overview as overview
from .quality import Quality as Quality
from .report import NO_DIFFERENT as NO_DIFFERENT, Report as Report, assess as assess, assessed as assessed
from .sample import Dot as Dot
