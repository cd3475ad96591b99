"""The names under which 0.1.0 released `kreeda.presenter`."""

from kreeda.presenter import Presenter, presenter_class

__all__ = ["Presenter", "presenter_class"]
