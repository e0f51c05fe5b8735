// A recording's video, beside its skeleton. While it plays it keeps the time, since seeking at each frame would stutter.

const LENGTH_TOLERANCE_SECONDS = 1;
const video = byId("video");
/** The entry of `data.videos` that is loaded, and the player's time when the video last agreed with it. */
const film = { file: null, seconds: null, wasMoving: false };

for (const file of data.videos) for (const place of file.takes) takes[place].video = file;
document.body.classList.toggle("with-video", data.videos.length > 0);

function sayOfVideo(problem) {
  byId("video-problem").hidden = !problem;
  byId("video-message").textContent = problem;
}

function loadVideo(file) {
  Object.assign(film, { file, seconds: null });
  byId("film").hidden = !file;
  sayOfVideo("");
  if (file?.content) file.chosen ??= URL.createObjectURL(new Blob([unpack(file.content, Uint8Array)], { type: "video/mp4" }));
  if (file) video.src = file.chosen ?? file.link;
  else video.pause();
}

/** Makes the video follow the player. Gives the video's time if it is playing, and null if there is none to follow. */
function syncVideo() {
  const file = player.track?.take.video ?? null;
  if (file !== film.file) loadVideo(file);
  if (!file || video.error || !video.readyState) return null;
  const moving = player.running && !player.rest;
  // In the middle of a frame, no rounding can show its neighbour.
  if (film.seconds !== player.seconds || (film.wasMoving && !moving)) video.currentTime = (playerFrame() + 0.5) / player.track.fps;
  else if (moving && !video.seeking) player.seconds = video.ended ? player.track.frames / player.track.fps : video.currentTime;
  Object.assign(film, { seconds: player.seconds, wasMoving: moving });
  video.playbackRate = player.speed;
  if (!moving) video.pause();
  else if (video.paused && !video.ended && !film.isRefused) video.play().catch(({ name }) => (film.isRefused = name === "NotAllowedError"));
  return moving && !film.isRefused ? player.seconds : null;
}

video.onerror = () => {
  if (!film.file) return;
  const { name, chosen } = film.file;
  sayOfVideo(chosen ? "This browser can't play that file." : `${name} has moved, or this browser can't play it.`);
};
video.onloadedmetadata = () => {
  const take = film.file && takes[film.file.takes[0]];
  if (!take || !film.file.chosen || film.file.content) return;
  const seconds = take.frames / take.fps;
  if (Math.abs(video.duration - seconds) > LENGTH_TOLERANCE_SECONDS) {
    sayOfVideo(`This video lasts ${clockTime(video.duration)} and the recording ${clockTime(seconds)}. Is it ${film.file.name}?`);
  }
};
byId("choose-video").onclick = () => byId("video-files").click();
/** Several files are told apart by their names. */
byId("video-files").onchange = ({ target }) => {
  for (const picked of target.files) {
    const matches = target.files.length === 1 ? [film.file] : data.videos.filter(({ name }) => name === picked.name.normalize());
    if (matches.length === 1) matches[0].chosen = URL.createObjectURL(picked);
  }
  target.value = "";
  loadVideo(film.file);
};
