import os
import subprocess
import sys

from monitor.observe.process_facts import family

STARTS_A_CHILD_FROM_EACH_OF_TWO_THREADS = """
import subprocess, threading
def start():
    child = subprocess.Popen(["sh", "-c", "cat; true"])
    print(f"{child.pid}\\n", end="", flush=True)
    child.wait()
threading.Thread(target=start).start()
start()
"""


def test_a_family_is_a_process_and_the_children_of_all_its_threads():
    command = [sys.executable, "-c", STARTS_A_CHILD_FROM_EACH_OF_TWO_THREADS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        children = {int(parent.stdout.readline()) for _ in range(2)}
        first, *rest = family(parent.pid)
        assert (first, set(rest)) == (parent.pid, children)
        assert not children & set(family(os.getpid()))
        parent.communicate()
    assert list(family(parent.pid)) == [parent.pid]
