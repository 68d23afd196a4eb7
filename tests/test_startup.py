import subprocess
import sys


def test_a_command_s_process_ends_quietly():
    # With objects frozen out of the last collection, Triton's bindings would list them as leaks.
    program = "from glif_pipeline.runtime.startup import set_up_process; set_up_process(); import torch._dynamo"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stderr == ""
