"""The code bases, by kind. `..project` explains the fields."""

from . import fortran, general, media, numerical_c, numerical_cpp

KINDS = (fortran.PROJECTS, numerical_cpp.PROJECTS, numerical_c.PROJECTS, media.PROJECTS, general.PROJECTS)
PROJECTS = {project.name: project for kind in KINDS for project in kind}
