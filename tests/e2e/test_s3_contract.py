import os
import subprocess

import pytest

from node import ROOT

# MinIO lists unfinished uploads only by their whole key, and moto is slow at a thousand requests.
LEFT_OUT = {"minio": "unfinished uploads*", "moto": "*a thousand keys"}


@pytest.mark.parametrize("server", LEFT_OUT)
def test_s3_storage_keeps_the_contract_of_storage(server, request):
    service = request.getfixturevalue(server)
    environment = os.environ | service.environment | {"MILLRACE_TEST_BUCKET": service.new_bucket()}
    command = [ROOT / "build/tests/e2e/s3_contract", f"--test-case-exclude={LEFT_OUT[server]}"]
    subprocess.run(command, env=environment, timeout=600, check=True)
