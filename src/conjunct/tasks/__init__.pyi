from .builtin import catalogue as catalogue
from .builtin import load as load
from .builtin_tables import cdm_group as cdm_group
