"""Settings that belong to the whole process are left as the calling program made them."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

PROGRAM = """
import csv, sys
from pyproj import Transformer, network

csv.field_size_limit(1000)
network.set_network_enabled(True)
from holdout_core import plan_folds
from holdout_core.sites.ground import Ground

plan = plan_folds(sys.argv[1], x="x", y="y", crs="EPSG:4267", designs={"d": {"kind": "random"}})
plan.sites.ground.coordinates(plan.sites.places)
Ground("+proj=longlat +ellps=clrk66 +nadgrids=@us_noaa_conus.tif,null +type=crs").points([-99], [31])
assert len(plan.sites) == 20
assert network.is_network_enabled() and csv.field_size_limit() == 1000
print("ours are done", flush=True)
sys.stdin.readline()
Transformer.from_crs(4267, 4326, always_xy=True).transform(-99, 31)
"""


def test_the_network_setting_and_the_csv_limit_are_kept_and_no_grid_is_fetched(tmp_path):
    requests = []

    class Grids(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    table = tmp_path / "sites.csv"
    table.write_text("x,y,note\n" + "".join(f"-99.{row:02},31.{row:02},{'a' * 2000}\n" for row in range(20)))
    with HTTPServer(("127.0.0.1", 0), Grids) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {
            "PROJ_NETWORK_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", PROGRAM, str(table)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as program:
            said, ours = program.stdout.readline(), list(requests)
            program.communicate("\n")
        server.shutdown()
    assert said == "ours are done\n"
    assert not ours
    # The caller's own transformation still asks for its grid.
    assert requests
