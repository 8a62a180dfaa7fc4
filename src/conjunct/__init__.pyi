from . import tasks as tasks
from ._core.errors import ConjunctError as ConjunctError
from .tasks.task import Task as Task
