from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kinegait import InputError, OutputError, Settings, export
from kinegait.simulate import simulate


@pytest.fixture
def analysis(clip, true_analysis):
    return true_analysis(clip, height_m=1.75)


@pytest.fixture
def opensim():
    module = pytest.importorskip("opensim")
    module.Logger.removeFileSink()
    return module


def leg_model(opensim, knee_axis):
    """A pelvis and a right leg with the coordinates of the published models, whose knee axes are opposed."""
    model, vector = opensim.Model(), opensim.Vec3
    parent, drop = model.getGround(), 0
    joints = ["pelvis_tilt", "hip_flexion_r", "knee_angle_r", "ankle_angle_r"]
    for name, coordinate in zip(["pelvis", "femur", "tibia", "foot"], joints, strict=True):
        body = opensim.Body(name, 1, vector(0), opensim.Inertia(1))
        axis = vector(np.pi if name == "tibia" and knee_axis == "-z" else 0, 0, 0)
        joint = opensim.PinJoint(f"to_{name}", parent, vector(0, -drop, 0), axis, body, vector(0), axis)
        joint.updCoordinate().setName(coordinate)
        model.addBody(body)
        model.addJoint(joint)
        parent, drop = body, 0.4
    return model, joints


@pytest.mark.parametrize(("name", "knee_axis"), [("rajagopal", "-z"), ("gait2392", "+z")])
def test_a_mot_file_poses_a_model_like_the_walker(opensim, analysis, tmp_path, name, knee_axis):
    (path,) = export.write_mot(analysis, tmp_path, name)
    table = opensim.TimeSeriesTable(str(path))
    assert table.getTableMetaDataAsString("inDegrees") == "yes"
    model, coordinates = leg_model(opensim, knee_axis)
    state = model.initSystem()
    row = int(analysis.angles["right_knee_deg"].idxmax())
    for coordinate in coordinates:
        value = np.radians(table.getDependentColumn(coordinate)[row])
        model.getCoordinateSet().get(coordinate).setValue(state, value)
    knee, ankle = (
        model.getBodySet().get(body).getPositionInGround(state).to_numpy() for body in ("tibia", "foot")
    )
    true = analysis.angles.loc[row]
    x, y = (
        true["right_ankle_x_px"] - true["right_knee_x_px"],
        true["right_ankle_y_px"] - true["right_knee_y_px"],
    )
    assert (ankle - knee)[:2] / 0.4 == pytest.approx(np.array([x, -y]) / np.hypot(x, y), abs=0.02)


def test_a_gap_splits_the_files_and_opensim_reads_every_row(opensim, analysis, tmp_path):
    analysis.angles.loc[40:48, "left_knee_deg"] = np.nan
    paths = export.write_mot(analysis, tmp_path)
    assert [path.name for path in paths] == ["walk1.mot", "walk1_2.mot"]
    for path, rows in zip(paths, (analysis.angles[:40], analysis.angles[49:]), strict=True):
        assert opensim.Storage(str(path)).getSize() == len(rows)
        table = opensim.TimeSeriesTable(str(path))
        assert table.getIndependentColumn() == pytest.approx(list(rows["time_s"]), abs=1e-5)
        assert table.getDependentColumn("knee_angle_l").to_numpy() == pytest.approx(
            rows["left_knee_deg"], abs=1e-4
        )


@pytest.mark.parametrize(
    ("scenario", "sign"), [({}, 1), ({"direction": "left"}, 1), ({"backwards": True}, -1)]
)
def test_trc_markers_walk_on_the_floor(opensim, true_analysis, tmp_path, scenario, sign):
    clip = simulate(**scenario)
    (path,) = export.write_trc(true_analysis(clip, height_m=1.75), tmp_path)
    assert opensim.MarkerData(str(path)).getNumFrames() == len(clip.times)
    table = opensim.TimeSeriesTableVec3(str(path)).flatten()
    columns = pd.DataFrame(table.getMatrix().to_numpy(), columns=table.getColumnLabels())
    assert np.polyfit(clip.times, columns["RHip_1"], 1)[0] == pytest.approx(sign * clip.speed_m_s, rel=0.01)
    assert columns["RHip_2"].mean() == pytest.approx(0.52 * 1.75, abs=0.04)
    assert columns["LHeel_2"].min() == pytest.approx(0, abs=0.025)
    assert (columns["RToe_1"] > columns["RHeel_1"]).all()
    assert (columns["RKnee_3"] > columns["LKnee_3"]).all()


def test_c3d_holds_markers_angles_and_events(analysis, tmp_path):
    ezc3d = pytest.importorskip("ezc3d")
    (path,) = export.write_c3d(analysis, tmp_path / "new földer")
    trial = ezc3d.c3d(str(path))
    point, event = trial["parameters"]["POINT"], trial["parameters"]["EVENT"]
    points = dict(zip(point["LABELS"]["value"], trial["data"]["points"][:3].swapaxes(0, 1), strict=True))
    assert point["UNITS"]["value"] == ["mm"]
    assert point["RATE"]["value"] == pytest.approx([30])
    assert points["RHip"][2].mean() == pytest.approx(910, abs=40)
    assert (points["LHip"][1] > points["RHip"][1]).all()
    assert points["LKneeAngles"][0] == pytest.approx(analysis.angles["left_knee_deg"], abs=1e-3)
    assert "LHipAngles" not in points and np.isnan(points["LKneeAngles"][1:]).all()
    assert points["RThighAngles"][0] == pytest.approx(analysis.angles["right_hip_deg"], abs=1e-3)
    channels = dict(
        zip(trial["parameters"]["ANALOG"]["LABELS"]["value"], trial["data"]["analogs"][0], strict=True)
    )
    assert channels["RAnkleSagittal"] == pytest.approx(analysis.angles["right_ankle_deg"], abs=1e-3)
    assert (60, 1) @ event["TIMES"]["value"] == pytest.approx(analysis.events["time_s"], abs=1e-4)
    assert event["CONTEXTS"]["value"] == list(analysis.events["side"].str.capitalize())


@pytest.mark.parametrize("room", [0, 600, 20_000])
def test_a_c3d_cut_by_a_full_disk_is_an_error(room, analysis, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # it would be cut short too, and stay so
    pytest.importorskip("ezc3d")
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OutputError, match="has room"):
            export.write_c3d(analysis, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("duration_s", "travels"), [(3, True), (7, True), (30, False)])
def test_the_pelvis_stays_within_the_models_five_metres(duration_s, travels, true_analysis, tmp_path):
    clip = simulate(treadmill=True, duration_s=duration_s, fps=15)
    (path,) = export.write_mot(true_analysis(clip, height_m=1.75), tmp_path)
    table = pd.read_csv(path, sep="\t", skiprows=6)
    assert table["pelvis_tx"].abs().max() < 5
    speed = np.polyfit(table["time"], table["pelvis_tx"], 1)[0]
    assert speed == pytest.approx(clip.speed_m_s * travels, abs=0.02)


@pytest.mark.parametrize(("knee_axis", "limits"), [("-z", (0, 2.09)), ("+z", (-2.09, 0.17))])
def test_the_users_model_is_widened_to_show_hyperextension(
    opensim, analysis, tmp_path, caplog, knee_axis, limits
):
    model, _ = leg_model(opensim, knee_axis)
    knee = model.getJointSet().get("to_tibia").updCoordinate()
    knee.setRangeMin(limits[0]), knee.setRangeMax(limits[1]), knee.set_clamped(True)
    model.finalizeConnections()
    model.printToXML(str(tmp_path / "own.osim"))
    analysis.angles.loc[10, "right_knee_deg"] = -15
    (path,) = export.write_mot(analysis, tmp_path / "out", tmp_path / "own.osim")
    angle = opensim.TimeSeriesTable(str(path)).getDependentColumn("knee_angle_r")[10]
    assert angle == pytest.approx(-15 if knee_axis == "-z" else 15) and not caplog.text
    for file, shows_it in (("own.osim", False), ("out/model.osim", True)):
        model = opensim.Model(str(tmp_path / file))
        state, knee = model.initSystem(), model.getCoordinateSet().get("knee_angle_r")
        knee.setValue(state, np.radians(angle))
        assert (np.degrees(knee.getValue(state)) == pytest.approx(angle)) == shows_it
    export.write_mot(analysis, tmp_path)
    assert "15 degrees past straight" in caplog.text


def test_c3d_of_a_long_treadmill_walk_is_readable(true_analysis, tmp_path):
    ezc3d = pytest.importorskip("ezc3d")
    clip = simulate(treadmill=True, duration_s=80, fps=15)
    (path,) = export.write_c3d(true_analysis(clip, height_m=1.75), tmp_path)
    trial = ezc3d.c3d(str(path))
    assert trial["data"]["points"].shape[-1] == 1200
    times = (60, 1) @ trial["parameters"]["EVENT"]["TIMES"]["value"]
    assert times == pytest.approx(clip.events["time_s"][:255], abs=1e-3)


def test_uneven_frames_are_resampled_evenly(true_analysis, tmp_path):
    analysis = true_analysis(simulate(fps=120))
    kept = analysis.angles[np.isin(analysis.angles["frame"] % 8, (0, 3))]
    (path,) = export.write_mot(replace(analysis, angles=kept.assign(frame=range(len(kept)))), tmp_path)
    table = pd.read_csv(path, sep="\t", skiprows=6)
    assert np.ptp(np.diff(table["time"])) < 1e-5
    true = np.interp(table["time"], analysis.angles["time_s"], analysis.angles["left_hip_deg"])
    assert table["hip_flexion_l"].to_numpy() == pytest.approx(true, abs=0.5)
    assert "pelvis_tx" not in table


@pytest.mark.parametrize(
    ("formats", "model", "message"),
    [
        (["bvh"], "rajagopal", "csv, mot, trc, c3d"),
        (["mot"], "arm26", "gait2392"),
        (["trc"], "gait2392", "height"),
    ],
)
def test_what_cannot_be_exported_is_refused_beforehand(formats, model, message):
    with pytest.raises(InputError, match=message):
        export.check_formats(formats, model, Settings())


def test_every_second_frame_is_no_gap(analysis, tmp_path):
    (path,) = export.write_mot(replace(analysis, angles=analysis.angles[::2]), tmp_path)
    assert len(pd.read_csv(path, sep="\t", skiprows=6)) == 45


def test_centred_crops_have_no_trunk_displacement_yet_the_hips_have_a_height(analysis, tmp_path):
    of_format_1 = analysis.angles.filter(regex="(?<!_heights)$")
    tables = [analysis.angles, of_format_1.assign(trunk_x=np.nan, trunk_y=np.nan)]
    paths = [
        export.write_mot(replace(analysis, angles=a), tmp_path / str(i))[0] for i, a in enumerate(tables)
    ]
    whole, cropped = (pd.read_csv(path, sep="\t", skiprows=6)["pelvis_ty"].to_numpy() for path in paths)
    assert cropped == pytest.approx(whole, abs=0.025)


def test_times_are_never_guessed(analysis, tmp_path):
    with pytest.raises(InputError, match="--fps"):
        export.write_mot(replace(analysis, angles=analysis.angles.assign(time_s=np.nan)), tmp_path)


def test_tables_per_stride_walk_and_pair(analysis, clip, true_analysis, tmp_path):
    export.write_extras(analysis, tmp_path, formats=["csv"])
    strides = pd.read_csv(tmp_path / "strides.csv")
    assert strides["stride_length_m"].dropna().to_numpy() == pytest.approx(clip.stride_length_m, abs=0.005)
    assert len(pd.read_csv(tmp_path / "cycles.csv")) == 101 * strides["stride_time_s"].count()

    slow = true_analysis(simulate(speed_m_s=1.0), simulate(speed_m_s=0.8), height_m=1.75)
    walks = export.walk_table({"007": analysis, "slow": slow})
    assert list(walks["name"]) == ["007", "slow", "slow"]
    assert list(walks["speed_m_s"]) == pytest.approx([1.25, 1.0, 0.8], abs=0.005)
    assert export.compare(slow, analysis).loc["speed_m_s", "change"] == pytest.approx(0.35, abs=0.005)
