from agentkit.ui.experiments.page import draw
from agentkit.ui.shell import page

page(draw)
