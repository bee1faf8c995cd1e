from agentkit.ui.runs.page import draw
from agentkit.ui.shell import page

page(draw)
