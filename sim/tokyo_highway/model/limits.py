"""The limits on sizes and values in input. Each lies well beyond real use; docs/files.md lists them."""

FILE_BYTES = 2_000_000
MESH_BYTES = 20_000_000
MESH_FACES = 100_000
NESTING = 12  # levels of lists and tables
TEXT = 500  # characters in a title or a formula
ID = 60  # characters
PARAMS = 200
STEPS = 10_000
TABLE_STEPS = 1_000  # of what is opened or built in the browser
REQUEST_BYTES = 3_000_000  # a file of FILE_BYTES fits, in base 64
PIECES = 1_000  # on the table at one time
TRIALS = 1_000_000
MARGIN_TRIALS = 10_000
DESIGNS = 12
MINUTES = (0.001, 10_000.0)
GAMES = 100_000
MOVES = 1_000  # proposed at once
POSITIONS = (100, 10_000_000)  # that a search looks at for one move
JOBS = 1_024
SUPPORTS = 12  # under one piece
SECONDS = 3_600.0  # of waiting in one file
SHAKE_SECONDS = 120.0  # in one file; a shake cannot be skipped, so it costs far more than a wait

DIMENSION = (0.5, 1_000.0)  # mm; the lower end also catches metres
OFFSET = (-2_000.0, 2_000.0)  # mm
ANGLE = (-3_600.0, 3_600.0)  # degrees
MASS = (0.01, 5_000.0)  # g
DENSITY = (10.0, 25_000.0)  # kg/m³; the lower end catches g/cm³
STIFFNESS = (100.0, 1_000_000.0)  # MPa; the lower end catches GPa
STRENGTH = (1.0, 5_000.0)  # MPa
FRICTION = (0.0, 3.0)
GRIP = (0.0, 10.0)
SPEED = (-5_000.0, 5_000.0)  # mm/s
SPIN = (-10_000.0, 10_000.0)  # degrees a second
INERTIA = (0.001, 1e10)  # g·mm²
TILT = (-90.0, 90.0)  # degrees
SHAKE = (0.0, 10.0)  # g
HERTZ = (0.1, 100.0)
UNSTEADINESS = (0.0, 10.0)  # mm
FIT = (0.0, 20.0)  # mm by which a replay may shift a piece
HOLES = (0, 100)  # in a row
ROWS = (1, 26)  # of holes, lettered from A
CARS = (1, 40)  # of each player
STOCK = (0, 100)  # pieces of one size that each player has
DISCS = (1, 50)  # in one pillar
BUILDINGS = (0, 20)
ASKEW = (0.0, 20.0)  # degrees
BOW = (-5.0, 5.0)  # mm
TWIST = (-15.0, 15.0)  # degrees

# Room for fingers, in mm. FINGER is a child's finger, from anthropometric tables. The others are assumed.
MOST_ROOM = 25.0  # an adult's thumb fits, so more room is not measured
FINGER = 15.0  # with less room, a piece needs tweezers
TWEEZERS = 1.5  # with less room, it cannot be reached
ROOM = (0.0, MOST_ROOM)  # the range in which room can be required
