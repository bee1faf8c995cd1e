from agentkit.ui.presets.page import draw
from agentkit.ui.shell import page

page(draw)
