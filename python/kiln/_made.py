"""What is made from the registry. _steps.py fills this in, and the build writes its type stub."""

__all__: list[str] = []


class StepMethods:
    """The steps that work on a Detail."""
