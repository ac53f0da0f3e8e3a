from . import choices as choices, opting as opting
from .choices import ChoiceOptions as ChoiceOptions, ChoicePreview as ChoicePreview, ChoiceReport as ChoiceReport
from .erasure import ForgetReport as ForgetReport, forget as forget
