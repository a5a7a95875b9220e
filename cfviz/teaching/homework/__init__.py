"""Homework: a numbered variant for each student, on paper and as a Moodle quiz."""

from cfviz.teaching.homework.homework import MOST_STUDENTS, Homework, unguessable_seed

__all__ = ["MOST_STUDENTS", "Homework", "unguessable_seed"]
