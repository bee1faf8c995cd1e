from agentkit.ui.shell import run_app

run_app()
