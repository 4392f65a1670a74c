"""An application master that runs a shell command in COUNT containers: master.py COUNT COMMAND

Its ask carries a launch, so the server starts the containers. README.md shows how to submit it.
"""
import http.client, json, os, random, ssl, sys, time, urllib.error, urllib.request

SERVERS = os.environ["HEDDLE_SERVER"].split(",")
ATTEMPT = os.environ["HEDDLE_ATTEMPT_ID"]
TLS = ssl.create_default_context(cafile=os.environ.get("HEDDLE_CA_FILE") or None)
HEADERS = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["HEDDLE_ATTEMPT_TOKEN"]}


def call(verb, body):
    """Sends the same body until it is answered. Returns None if the server wants a new registration."""
    give_up = time.monotonic() + 15 * 60
    while True:
        request = urllib.request.Request(f"{SERVERS[0]}/api/v1/attempts/{ATTEMPT}/{verb}", json.dumps(body).encode(), HEADERS)
        try:
            with urllib.request.urlopen(request, timeout=30, context=TLS) as reply:
                return json.loads(reply.read() or "{}")
        except urllib.error.HTTPError as refusal:
            if 400 <= refusal.code < 500 and refusal.code not in (408, 429):  # Others are sent again, also a standby's 307.
                problem = json.load(refusal)
                return None if problem["code"] == "resync" else sys.exit(problem["detail"])
        except (OSError, http.client.HTTPException):
            pass
        if time.monotonic() > give_up:
            sys.exit("no server has answered for 15 minutes")
        SERVERS.append(SERVERS.pop(0))
        time.sleep(random.uniform(0.2, 1))


def main(count, command):
    # The total counts every grant of the attempt, so sending this ask with each call never gets too many.
    ask = {"id": "workers", "total": count, "resources": {"memory": "128Mi", "vcores": 0.5}, "launch": {"command": command}}
    succeeded = {}  # By container id, since a completion may be told again after a resync.
    reply = None
    while len(succeeded) < count:
        if reply is None:
            reply = call("register", {})
        else:
            progress = len(succeeded) / count
            reply = call("allocate", {"responseId": reply["responseId"], "asks": [ask], "progress": progress, "waitMs": 10_000})
        for status in (reply or {}).get("completed", []):
            succeeded[status["containerId"]] = status.get("exitReason") == "EXITED" and status.get("exitCode") == 0
    call("finish", {"finalStatus": "SUCCEEDED" if all(succeeded.values()) else "FAILED",
                    "diagnostics": f"{sum(succeeded.values())} of {count} workers succeeded"})


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2]) if len(sys.argv) == 3 else sys.exit(__doc__)
