"""A Ray cluster of two one-core nodes on loopback, for as long as standard input is open.

It prints its address. A line of input kills the second node.
"""

import sys

from ray.cluster_utils import Cluster

NODE = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}

cluster = Cluster()
try:
    cluster.add_node(include_dashboard=False, **NODE)
    second = cluster.add_node(**NODE)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
finally:
    cluster.shutdown()
