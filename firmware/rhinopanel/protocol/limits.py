"""How much of each thing the agent takes, in bytes."""

from micropython import const

ID_SIZE = const(128)  # the platform's own limit
TEXT_SIZE = const(4000)  # of one piece of a reply; the rest is cut
DETAILS_SIZE = const(512)  # of a call's arguments or an action's parameters, as compact JSON
QUESTION_SIZE = const(4500)  # of a question's parts, as JSON
