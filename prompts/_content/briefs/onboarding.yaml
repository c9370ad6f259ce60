title: The first week of a new engineer
audience: team leads
angle: Ship something small on day two, and let the questions it raises set the reading list.
