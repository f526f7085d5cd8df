"""Lehman and Stanley's four mazes."""

from neat_novelty.tasks.maze.plain import Maze


def _parse_walls(text: str) -> tuple[tuple[float, ...], ...]:
    """Return the walls in a text of the form "x1 y1 x2 y2; x1 y1 x2 y2; ..."."""
    walls = [wall.split() for wall in text.split(";")]
    return tuple(tuple(map(float, wall)) for wall in walls)


MEDIUM = Maze(
    _parse_walls("""
        293 7 289 130; 289 130 6 134; 6 134 8 5; 8 5 292 7; 241 130 58 65; 114 7 73 42;
        130 91 107 46; 196 8 139 51; 219 122 182 63; 267 9 214 63; 271 129 237 88"""),
    start=(30.0, 22.0),
    goals=((270.0, 100.0),),
)
HARD = Maze(
    _parse_walls("""
        41 5 3 8; 3 8 4 49; 4 49 57 53; 4 49 7 202; 7 202 195 198; 195 198 186 8; 186 8 39 5;
        56 54 56 157; 57 106 158 162; 77 201 108 164; 6 80 33 121; 192 146 87 91; 56 55 133 30"""),
    start=(36.0, 184.0),
    goals=((31.0, 20.0),),
)
OPEN = HARD._replace(
    walls=_parse_walls("""
        41 5 3 8; 3 8 4 49; 4 49 57 53; 4 49 7 82; 195 198 186 8; 186 8 39 5;
        56 54 56 157; 57 106 158 162; 6 80 33 121; 192 146 87 91; 56 55 133 30"""),
    viable_side=200.0,
)
TWO_POINT = Maze(
    _parse_walls("""
        103 84 100 352; 100 352 363 366; 363 366 393 80; 393 80 103 84; 151 294 368 313;
        188 300 204 324; 226 362 249 330; 292 307 282 334; 104 126 345 120; 138 126 181 212;
        102 189 117 175; 234 270 219 152; 259 304 305 201; 290 122 345 198; 173 293 202 255"""),
    start=(129.0, 321.0),
    goals=((339.0, 339.0), (126.0, 106.0)),
    steps=1200,
    goal_radius=10.0,
)
