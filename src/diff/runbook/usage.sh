#
# Log in to the cluster with oc, and run:  bash THIS-FILE [--yes] [--done N]...
#   --yes      Delete VMs without asking. It answers nothing else.
#   --done N   The manual step N is done.
# It changes one object and one machine at a time, and never forces a drain. It keeps its progress
# in a file beside itself: run it again, and it goes on where it stopped.
# It deletes the IPAddress objects of each static Machine that it deletes.
# It exits 0 when all is done, 3 at a manual step, and 1 when something blocks.
# A wait ends after CAPVGEN_WAIT seconds (3600), and looks again every CAPVGEN_POLL seconds (10).
#
# Text in single quotes is meant literally. Not every function and value is used by these steps.
# shellcheck disable=SC2016,SC2034,SC2317,SC2329
set -euo pipefail
