from agentkit.ui.playground.page import draw
from agentkit.ui.shell import page

page(draw)
