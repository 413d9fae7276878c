"""Data folders that are already warm, so that each test pays only for its own bars."""

import asyncio

import pytest

from lockstep.times import HOUR
from tests.support.exchanges.rig import Rig, warm_folder


@pytest.fixture(scope="session")
def warm_hourly(tmp_path_factory):
    return asyncio.run(warm_folder(tmp_path_factory.mktemp("hourly"), HOUR))


@pytest.fixture
async def rig(warm_hourly, tmp_path):
    async with Rig(tmp_path).serving() as rig:
        rig.start_from(warm_hourly)
        yield rig
