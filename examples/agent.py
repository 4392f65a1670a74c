"""A node agent that runs what the server launches: agent.py SERVER_URL[,SERVER_URL...] NODE_NAME

It listens on no port, so containers write to its own output. It remembers nothing on disk, and says so with a new
instanceId at each start. It ignores a launch's files, outputs and killGrace.
"""
import contextlib, http.client, itertools, json, os, random, signal, ssl, subprocess, sys, tempfile, time, urllib.error, urllib.request, uuid

SERVER, NAME = sys.argv[1:] if len(sys.argv) == 3 else sys.exit(__doc__)
NODE = {"nodeId": f"{NAME}:0", "resources": {"memory": "2Gi", "vcores": 2}, "labels": {"name": NAME}, "instanceId": str(uuid.uuid4())}
TLS = ssl.create_default_context(cafile=os.environ.get("HEDDLE_CA_FILE") or None)
seen = set()  # Every id that was launched or stopped: none may start twice, or after its stop.
live = {}  # id -> (process, working folder)
urls = itertools.cycle(SERVER.split(","))
url = next(urls)  # The server that answered last.
ended = {}  # id -> status, repeated until the server says to forget it


def call(route, body):
    """Sends the same body until it is answered."""
    global url
    while True:
        request = urllib.request.Request(f"{url}/api/v1/nodes/{route}", json.dumps(body).encode(), {"Content-Type": "application/json"})
        try:
            with urllib.request.urlopen(request, timeout=30, context=TLS) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as refusal:
            if 400 <= refusal.code < 500 and refusal.code not in (408, 429):  # Others are sent again, also a standby's 307.
                sys.exit(json.load(refusal)["detail"])
        except (OSError, http.client.HTTPException):
            pass
        url = next(urls)
        time.sleep(random.uniform(0.2, 1))


def start(cid, launch):
    seen.add(cid)
    command, folder = launch["command"], tempfile.TemporaryDirectory()
    env = {**os.environ, "HEDDLE_SERVER": SERVER, **launch.get("env", {}), **launch.get("secrets", {}),
           "HEDDLE_APP_ID": "application_" + "_".join(cid.split("_")[2:4]), "HEDDLE_CONTAINER_ID": cid, "HEDDLE_NODE_ID": NODE["nodeId"]}
    try:
        live[cid] = subprocess.Popen(command, shell=isinstance(command, str), cwd=folder.name, env=env,
                                     stdin=subprocess.DEVNULL, start_new_session=True), folder
    except OSError as failure:
        end(cid, "LOCALIZATION_FAILED", diagnostics=str(failure))


def end(cid, reason, **status):
    seen.add(cid)
    if cid in live:
        process, folder = live.pop(cid)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        code = process.wait()
        status["exitCode"] = code if code >= 0 else 128 - code
        folder.cleanup()
    ended.setdefault(cid, {"containerId": cid, "state": "COMPLETED", "exitReason": reason, **status})


def statuses():
    for cid in [cid for cid, (process, _) in live.items() if process.poll() is not None]:
        end(cid, "EXITED")
    return [{"containerId": cid, "state": "RUNNING"} for cid in live] + list(ended.values())


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
reply = {"action": "RESYNC"}
try:
    while reply["action"] != "SHUTDOWN":
        if reply["action"] == "RESYNC":
            reply = call("register", {**NODE, "containers": statuses()})
        else:
            reply = call(NODE["nodeId"] + "/heartbeat", {"responseId": reply["responseId"], "containers": statuses()})
        for order in reply.get("stop", []):
            end(order["containerId"], order["reason"])
        for order in reply.get("launch", []):
            if order["containerId"] not in seen:
                start(order["containerId"], order["launch"])
        for cid in reply.get("forget", []):
            ended.pop(cid, None)
        time.sleep(reply.get("nextHeartbeatMs", 0) / 1000)
finally:
    for cid in list(live):
        end(cid, "KILLED")
