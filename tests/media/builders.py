"""Small recordings whose content is known."""

import io
from fractions import Fraction

import av
import numpy as np
import soundfile

from pipeline.corpus.dialog import Recordings
from pipeline.media.cuts import Cuts, Gap
from pipeline.media.recordings import write_audio
from pipeline.media.recordings import write_video as write_silenced_video

FPS = 10
SECRET = "press the secret door"


def noise(seconds, rate=16_000, channels=1, seed=0):
    """Loud, and nowhere near zero, so that every zero in the output is ours."""
    random = np.random.default_rng(seed)
    shape = (round(seconds * rate), channels)
    return random.uniform(0.1, 0.9, shape) * random.choice((-1, 1), shape)


def tone(seconds, rate, pitch=440, level=0.3):
    return level * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)


def babble(seconds, rate=16_000, seed=0):
    """Like speech: a voice whose pitch and loudness keep changing, with pauses."""
    random = np.random.default_rng(seed)
    times, knots = np.arange(round(seconds * rate)) / rate, np.arange(0, seconds + 0.2, 0.12)
    pitch = np.interp(times, knots, random.uniform(100, 240, len(knots)))
    phase = 2 * np.pi * pitch.cumsum() / rate
    levels = random.uniform(size=(9, len(knots))) ** 3 * (random.uniform(size=len(knots)) > 0.3)
    return (
        sum(np.interp(times, knots, each) * np.sin(n * phase) for n, each in enumerate(levels)) / 9
    )


def cuts_at(gaps, length=0.0, margin=Cuts.margin):
    return Cuts.of((Gap(span, span.start) for span in gaps), margin, length)


def export(folder, gaps=(), dest="out", length=0.0, **recordings):
    files, place = Recordings(**recordings), (cuts_at(gaps, length), "d", folder / dest)
    audio = write_audio(folder, files, *place)
    return tuple(filter(None, (audio, write_silenced_video(folder, files.video, audio, *place))))


def samples(path):
    return soundfile.read(path, always_2d=True)[0]


def write_video(
    path,
    codec="libx264",
    sound=None,
    sound_codec="aac",
    *,
    rate=48_000,
    size=(64, 48),
    pix_fmt="yuv420p",
    start=0,
    sound_delay=0,
    prepare=lambda container, picture: None,
):
    """Three seconds: grey with a bright top left corner, and wholly white at 1.0 s.

    `prepare(container, picture_stream)` may add to it, and return further packets.
    """
    with av.open(str(path), "w") as container:
        picture = container.add_stream(codec, FPS)
        picture.width, picture.height, picture.pix_fmt = *size, pix_fmt
        track = None if sound is None else container.add_stream(sound_codec, rate, layout="mono")
        packets = list(prepare(container, picture) or ())
        for index in range(3 * FPS):
            pixels = np.full((size[1], size[0], 3), 255 if index == FPS else 60 + index, np.uint8)
            pixels[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = index + start * FPS, Fraction(1, FPS)
            packets += picture.encode(frame)
        packets += picture.encode(None)
        if track is not None:
            step = rate // 10
            for at in range(0, len(sound), step):
                planes = np.asarray(sound[at : at + step], np.float32).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(planes, "flt", "mono")
                frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
                frame.pts = at + round((start + sound_delay) * rate)
                packets += track.encode(frame)
            packets += track.encode(None)
        container.mux(packets)


def pictures(path):
    """Each frame's time, and its grey values."""
    with av.open(str(path)) as container:
        return [(f.time, f.to_ndarray(format="gray")) for f in container.decode(video=0)]


def soundtrack(path):
    """The first channel from time zero, and its rate: read here without our own code."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    assert abs(frames[0].time) < 0.001
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


class Pipe(io.BytesIO):
    """A writer cannot go back in it, to fill in a header."""

    def seekable(self):
        return False


def encoded(sound, form, codec, rate=48_000, *, streamed=False, options=None, **settings):
    """A mono file's bytes, as FFmpeg writes them."""
    file = Pipe() if streamed else io.BytesIO()
    with av.open(file, "w", form, container_options=options) as container:
        track = container.add_stream(codec, rate, layout="mono", **settings)
        for at in range(0, len(sound), rate // 10):
            planes = np.asarray(sound[at : at + rate // 10], np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(planes, "flt", "mono")
            frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), at
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
    return file.getvalue()


def written(sound, form, subtype=None, rate=48_000, **settings):
    """A file's bytes, as libsndfile writes them."""
    file = io.BytesIO()
    soundfile.write(file, sound, rate, subtype, format=form, **settings)
    return file.getvalue()
