# Known layouts. docs/skeletons.md says how they are matched.

# Formats whose joints come in a fixed order, without names.
orders:
  coco17:
    joints: &coco nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow right_elbow
      left_wrist right_wrist left_hip right_hip left_knee right_knee left_ankle right_ankle
    parents: [5, 0, 0, 1, 2, 11, 12, 5, 6, 7, 8, -1, 11, 11, 12, 13, 14]
  halpe26:
    joints: [*coco, head neck pelvis left_big_toe right_big_toe left_small_toe right_small_toe left_heel right_heel]
    parents: [17, 0, 0, 1, 2, 18, 18, 5, 6, 7, 8, 19, 19, 11, 12, 13, 14, 18, 19, -1, 15, 16, 15, 16, 15, 16]
  openpose18:
    joints: nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist right_hip right_knee
      right_ankle left_hip left_knee left_ankle right_eye left_eye right_ear left_ear
    parents: [1, -1, 1, 2, 3, 1, 5, 6, 1, 8, 9, 1, 11, 12, 0, 0, 14, 15]
  body25:
    joints: nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist pelvis right_hip
      right_knee right_ankle left_hip left_knee left_ankle right_eye left_eye right_ear left_ear left_big_toe
      left_small_toe left_heel right_big_toe right_small_toe right_heel
    parents: [1, 8, 1, 2, 3, 1, 5, 6, -1, 8, 9, 10, 8, 12, 13, 0, 0, 15, 16, 14, 19, 14, 11, 22, 11]
  body25b:
    joints: [*coco, neck head left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel]
    parents: [17, 0, 0, 1, 2, 11, 12, 5, 6, 7, 8, -1, 11, 11, 12, 13, 14, 5, 17, 15, 19, 15, 16, 22, 16]
  mediapipe:
    joints: nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer left_ear right_ear
      mouth_left mouth_right left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist left_pinky
      right_pinky left_index right_index left_thumb right_thumb left_hip right_hip left_knee right_knee left_ankle
      right_ankle left_heel right_heel left_foot_index right_foot_index
    parents: [11, 0, 1, 2, 0, 4, 5, 3, 6, 0, 0, 23, 24, 11, 12, 13, 14, 15, 16, 15, 16, 15, 16, -1, 23, 23, 24, 25, 26,
      27, 28, 27, 28]
  human36m:
    joints: pelvis right_hip right_knee right_ankle left_hip left_knee left_ankle spine thorax neck_base head
      left_shoulder left_elbow left_wrist right_shoulder right_elbow right_wrist
    parents: [-1, 0, 1, 2, 0, 4, 5, 0, 7, 8, 9, 8, 11, 12, 8, 14, 15]
  kinect_v1:
    joints: &kinect pelvis spine neck head left_shoulder left_elbow left_wrist left_hand right_shoulder right_elbow
      right_wrist right_hand left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot
    parents: [-1, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18]
  kinect_v2:
    joints: [*kinect, chest left_hand_tip left_thumb right_hand_tip right_thumb]
    parents: [-1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 6, 11, 10]
  smpl22:
    joints: &smpl pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle spine3 left_foot
      right_foot neck left_collar right_collar head left_shoulder right_shoulder left_elbow right_elbow left_wrist
      right_wrist
    parents: [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]
  smpl:
    joints: [*smpl, left_hand right_hand]
    parents: [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21]
  lcrnet13:
    joints: right_ankle left_ankle right_knee left_knee right_hip left_hip right_wrist left_wrist right_elbow left_elbow
      right_shoulder left_shoulder head
    parents: [2, 3, 4, 5, 5, -1, 8, 9, 10, 11, 4, 5, 11]
  mpii:
    joints: right_ankle right_knee right_hip left_hip left_knee left_ankle pelvis thorax neck head_top right_wrist
      right_elbow right_shoulder left_shoulder left_elbow left_wrist
    parents: [1, 2, 6, 6, 3, 4, -1, 6, 7, 8, 11, 12, 7, 7, 13, 14]
  azure_kinect:
    joints: pelvis spine chest neck left_collar left_shoulder left_elbow left_wrist left_hand left_hand_tip left_thumb
      right_collar right_shoulder right_elbow right_wrist right_hand right_hand_tip right_thumb left_hip left_knee
      left_ankle left_foot right_hip right_knee right_ankle right_foot head nose left_eye left_ear right_eye right_ear
    parents: [-1, 0, 1, 2, 2, 4, 5, 6, 7, 8, 7, 2, 11, 12, 13, 14, 15, 14, 0, 18, 19, 20, 0, 22, 23, 24, 3, 26, 26, 26,
      26, 26]

  # One of the bodies above among further points. Each part is a name, a count and the joint that they hang from.
  coco_wholebody:
    body: coco17
    parts: [body, left_big_toe 1 left_ankle, left_small_toe 1 left_ankle, left_heel 1 left_ankle,
      right_big_toe 1 right_ankle, right_small_toe 1 right_ankle, right_heel 1 right_ankle, face 68 nose,
      &left21 left_finger 21 left_wrist, &right21 right_finger 21 right_wrist]
  halpe136: {body: halpe26, parts: [body, face 68 nose, *left21, *right21]}
  mediapipe_hands: {body: mediapipe, parts: [body, *left21, *right21]}
  holistic: {body: mediapipe, parts: [body, face 468 nose, *left21, *right21]}
  holistic_irises: {body: mediapipe, parts: [body, face 478 nose, *left21, *right21]}
  holistic_face_first: {body: mediapipe, parts: [face 468 nose, *left21, body, *right21]}
  smplh: {body: smpl22, parts: [body, &left15 left_finger 15 left_wrist, &right15 right_finger 15 right_wrist]}
  smplx: {body: smpl22, parts: [body, jaw 1 head, eyeball 2 head, *left15, *right15]}
  # The smplx library adds points of the mesh's surface to a model's joints.
  smpl45:
    body: smpl
    parts: [body, &face head_point 5 head, &left_foot left_foot_point 3 left_ankle,
      &right_foot right_foot_point 3 right_ankle, &left_tips left_fingertip 5 left_wrist,
      &right_tips right_fingertip 5 right_wrist]
  smplh73: {body: smplh, parts: [body, *face, *left_foot, *right_foot, *left_tips, *right_tips]}
  smplx127: {body: smplx, parts: [body, *face, *left_foot, *right_foot, *left_tips, *right_tips, face 51 head]}
  smplx144: {body: smplx127, parts: [body, contour 17 head]}

# Ways to name the core body, tried in this order. Each joint lists its choices, best first. Names are in lower case
# without separators; a+b is the mean of a and b; * is where the side goes, and in a head it means both sides.
# A rig's joint is named after the bone that starts at it, so these come first: their "shoulder" is the collar.
namings:
  motionbuilder:
    {head: &rig head head+headend head+headtopend neck+neckend, shoulder: arm, elbow: forearm, wrist: hand,
     hip: upleg, knee: leg, ankle: foot}
  segments:
    head: *rig
    shoulder: upperarm uparm uarm shldr shldrbend armupper humerus arm bicep
    elbow: forearm lowerarm lowarm loarm farm forearmbend armlower radius elbow
    wrist: wrist hand forearmend lowerarmend lowarmend
    hip: upperleg upleg thigh thighbend legupper femur hip
    knee: lowerleg lowleg loleg shin calf shank leglower tibia knee leg
    ankle: ankle talus foot shinend calfend legend lowerlegend lowlegend
  joints:
    # Where there is a nose or a neck base as well, "head" is the top of the head.
    head: head+neck+nose head+neckbase head head+headend *ear nose *eye headtop+neck
    shoulder: shoulder
    elbow: elbow
    wrist: wrist hand elbowend
    hip: hip
    knee: knee
    ankle: ankle foot kneeend
  plug_in_gait:
    head: "*fhd+*bhd *fhd *bhd head *ear"
    shoulder: sjc sho
    elbow: ejc elb+elbm elb+melb elb+mel elb
    wrist: wjc wra+wrb iwr+owr wri wr wra wrb
    hip: hjc fep asi+psi fwt+bwt asis+psis asi fwt
    knee: kjc kne+knm kne+mkn kne+mkne kne+knem kne+kni kne
    ankle: ajc ank+med ank+mma ank+mank ank+ankm ank
  landmarks:
    head: "*hdf+*hdb *ah+*ph *head+sgl *head *ear head sgl"
    shoulder: saj sae cae caj sat
    elbow: hle+hme hle
    wrist: rsp+usp rsp+uhe rsp usp
    hip: ias+ips+ftc ias+ips ftc ias
    knee: fle+fme fle
    ankle: fal+tam fal
  markers:
    head: "*auricularis *headfront+*headback *fronthead+*backhead *forehead+*backhead *temple *head headfront+headback
      headfront+headside tophead+c7 headtop+c7 topofhead+c7 headfront headtop tophead topofhead"
    shoulder: shouldertop+shoulderback shouldertop acromion acromium acr ac
    elbow: elbowout+elbowin elbowlat+elbowmed armlatepicondyle+armmedepicondyle lel+mel lelbow+melbow elbowout elbowlat
      lel
    wrist: wristout+wristin wristlat+wristmed ulnarstyloid+radialstyloid faradius+faulna lwrist+mwrist wristout wristlat
    hip: waist*front+waist*back asis+psis greatertrochanter gtr troc asis waist*front
    knee: kneeout+kneein kneelat+kneemed kneelatepicondyle+kneemedepicondyle lfc+mfc kneeout kneelat lfc
    ankle: ankleout+anklein anklelat+anklemed latmalleolus+medmalleolus lmal+mmal ankleout anklelat lmal

# Points that show which way the body faces, or that may truly sit at the origin.
toes: toe toes toebase bigtoe footindex forefoot ball fm1 fm2 toetip
roots: pelvis hips hip root hipcenter hipcentre midhip spinebase
