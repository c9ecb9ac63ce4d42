"""Families for the corners of the Capacity scheduler's behaviour that families.py does not reach."""

from collections.abc import Callable
from random import Random

from world import Plan

FAMILIES: dict[str, Callable[[Random], Plan]] = {}
