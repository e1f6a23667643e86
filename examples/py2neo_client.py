"""Reads a world with py2neo, which Groundgraph itself does not need: pip install py2neo.

python examples/py2neo_client.py warehouse exit-1
"""

import json
import subprocess
import sys
from pathlib import Path

from py2neo import Graph

world, thing = sys.argv[1:]
status = json.loads(subprocess.check_output([sys.executable, "-m", "graph_service", "start", "--json"]))
graph = Graph(status["bolt"], auth=(status["username"], Path(status["password_file"]).read_text().strip()))

for node, distance in graph.run("CALL ground.around($world, $id, 3) YIELD node, distance", world=world, id=thing):
    print(f"{node['id']} ({node['label']}) is {distance:.2f} m away")
