"""The settings of a run that fits the planner."""

from training.settings import RunSettings


class PlannerSettings(RunSettings):
    method: str = "planner"
