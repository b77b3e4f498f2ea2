from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from support.window import TIMEOUT_MS

from eigenblock.app.widgets.table import TableModel, TableView


def test_touch_drag_scrolls_only_the_touched_table(qtbot):
    tables = [TableView(TableModel({"Number": str})) for _ in range(2)]
    for table in tables:
        table.table_model.set_items(range(500))
        table.resize(300, 300)
        qtbot.addWidget(table)
        with qtbot.waitExposed(table, timeout=TIMEOUT_MS):
            table.show()
    device, target = QTest.createTouchDevice(), tables[1].viewport()
    QTest.touchEvent(target, device, False).press(0, QPoint(100, 250), target).commit()
    for y in range(230, 40, -20):
        QTest.touchEvent(target, device, False).move(0, QPoint(100, y), target).commit()
        qtbot.wait(10)
    QTest.touchEvent(target, device, False).release(0, QPoint(100, 50), target).commit()
    qtbot.waitUntil(lambda: tables[1].verticalScrollBar().value() > 100, timeout=TIMEOUT_MS)
    assert tables[0].verticalScrollBar().value() == 0
