from . import choices as choices, opting as opting
from .choices import (
    ChoicePreview as ChoicePreview,
    ChoiceReport as ChoiceReport,
    preview_choices as preview_choices,
)
from .erasure import ForgetReport as ForgetReport, forget as forget
from .opting import opt_in as opt_in, suppress as suppress
from .options import ChoiceOptions as ChoiceOptions
