"""The program that logs the tables on its standard input as one Weights & Biases run."""

import json
import sys


def main() -> None:
    import wandb

    given = json.load(sys.stdin)
    # Only the tables are sent: no code, console, packages or facts about the machine.
    settings = wandb.Settings(
        silent=True,
        console="off",
        host="react-playground",
        save_code=False,
        disable_code=True,
        disable_git=True,
        x_disable_meta=True,
        x_disable_stats=True,
        x_disable_machine_info=True,
        x_save_requirements=False,
        finish_timeout=120,
        finish_timeout_raises=True,
    )
    with wandb.init(project=given["project"], job_type="agent-runs", settings=settings) as run:
        tables = {}
        for name, rows in given["tables"].items():
            if rows:
                columns = list({column: None for row in rows for column in row})
                data = [[row.get(column) for column in columns] for row in rows]
                tables[name] = wandb.Table(columns=columns, data=data)
        run.log(tables)


if __name__ == "__main__":
    main()
