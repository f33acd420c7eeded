"""Nav2 with Hereabouts in place of AMCL.

usage: ros2 launch nav2.launch.py site:=site.map map:=floor.yaml params_file:=nav2_params.yaml
"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    site, floor_plan, params_file, sim_time = map(LaunchConfiguration, ("site", "map", "params_file", "use_sim_time"))
    navigation = PathJoinSubstitution([FindPackageShare("nav2_bringup"), "launch", "navigation_launch.py"])
    ros_args = ["--ros-args", "--params-file", params_file, "-p", ["use_sim_time:=", sim_time]]
    return LaunchDescription(
        [
            DeclareLaunchArgument("site", description="the map from `hereabouts teach`"),
            DeclareLaunchArgument("map", description="the floor plan that the lidar stack saved"),
            DeclareLaunchArgument("params_file", description="Nav2's parameters, and any under `hereabouts:`"),
            DeclareLaunchArgument("use_sim_time", default_value="false"),
            ExecuteProcess(cmd=["hereabouts", "ros", site, *ros_args], output="screen"),
            Node(
                package="nav2_map_server",
                executable="map_server",
                name="map_server",
                parameters=[{"yaml_filename": floor_plan, "use_sim_time": sim_time}],
            ),
            Node(
                package="nav2_lifecycle_manager",
                executable="lifecycle_manager",
                name="lifecycle_manager_localization",
                parameters=[{"autostart": True, "node_names": ["map_server"], "use_sim_time": sim_time}],
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(navigation),
                launch_arguments=[("params_file", params_file), ("use_sim_time", sim_time)],
            ),
        ]
    )
