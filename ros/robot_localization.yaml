# One file for both nodes. robot_localization fuses the poses, and publishes map -> odom.
hereabouts:
  ros__parameters:
    tf_broadcast: false

ekf_filter_node:
  ros__parameters:
    two_d_mode: true
    world_frame: map
    # Each pose is stamped with its image's capture time.
    smooth_lagged_data: true
    history_length: 1.0
    odom0: odom
    # x, y, z; roll, pitch, yaw; the rates of those six; three accelerations.
    odom0_config: [false, false, false, false, false, false, true, true, false, false, false, true, false, false, false]
    pose0: amcl_pose
    pose0_config: [true, true, false, false, false, true, false, false, false, false, false, false, false, false, false]
